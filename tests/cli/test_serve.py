import pytest
from streamlit import net_util
from streamlit.web import cli as streamlit_cli

from anchorviz.cli import main
from anchorviz.ui.privacy import stop_address_lookups


@pytest.mark.parametrize(
    ("arguments", "address", "last_host"),
    [
        ([], "127.0.0.1", "127.0.0.1"),
        (["--host", "0.0.0.0"], "0.0.0.0", "*"),
        (["--host", "0.0.0.0", "--allow-host", "anchors.example"], "0.0.0.0", "anchors.example"),
    ],
)
def test_where_the_page_listens(arguments, address, last_host, monkeypatch):
    passed = []
    monkeypatch.setattr(streamlit_cli, "main", passed.extend)
    main(arguments)
    assert passed[2] == f"--server.address={address}"
    assert passed[-1] == f"--server.allowedHosts={last_host}"


def test_address_lookups_are_off_before_the_server_starts(monkeypatch):
    answers = []
    for name in ("get_external_ip", "get_internal_ip"):
        monkeypatch.setattr(net_util, name, lambda: "looked up")
    monkeypatch.setattr(
        streamlit_cli, "main", lambda _: answers.extend([net_util.get_external_ip(), net_util.get_internal_ip()])
    )
    main([])
    assert answers == [None, None]


def test_it_fails_loudly_if_streamlit_moves_the_lookup(monkeypatch):
    monkeypatch.delattr(net_util, "get_external_ip")
    with pytest.raises(RuntimeError, match="get_external_ip"):
        stop_address_lookups()
