"""What the server holds for one visitor. Nothing here imports Streamlit."""
