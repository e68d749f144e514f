"""Plotly figures with their captions. They do not depend on Streamlit."""
