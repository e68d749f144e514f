"""Plotly figures and small drawings, each with the words that go with it. Nothing here knows of Streamlit."""
