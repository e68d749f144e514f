"""What Streamlit's settings cannot turn off."""

from streamlit import net_util


def stop_address_lookups() -> None:
    """Streamlit asks an outside service for this machine's address when it listens on every interface, and when a page
    from elsewhere knocks on its websocket."""
    for name in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, name, lambda: None)
