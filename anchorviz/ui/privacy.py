"""What Streamlit's settings cannot turn off."""

from streamlit import net_util

_LOOKUPS = ("get_external_ip", "get_internal_ip")


def stop_address_lookups() -> None:
    """Streamlit asks an outside service for this machine's address when it listens on every interface, and when a page
    from elsewhere knocks on its websocket."""
    for name in _LOOKUPS:
        if not hasattr(net_util, name):
            raise RuntimeError(
                f"This version of Streamlit has no net_util.{name}, so its address lookup cannot be turned off."
            )
        setattr(net_util, name, lambda: None)
