"""The studio's own certificate, as real TLS and a real browser judge it."""

import os
import socket
import ssl
import stat
import subprocess
from contextlib import closing, suppress
from datetime import timedelta
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import Error, expect

from fipple.studio import certificate, serving
from fipple.studio.certificate import AUTHORITY, certificate_for
from fipple.studio.serving import LOOPBACK
from tests.support.web import PASSWORD, StudioProcess, chromium, new_page


def trusting(authority):
    context = ssl.create_default_context(cadata=authority)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context


def accepts(authority, served, name):
    """A whole handshake, in memory."""
    server_side = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server_side.load_cert_chain(served)
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = trusting(authority).wrap_bio(down, up, server_hostname=name)
    for side in (client, server_side.wrap_bio(up, down, server_side=True)):
        with suppress(ssl.SSLWantReadError):
            side.do_handshake()
    with suppress(ssl.SSLCertVerificationError):
        client.do_handshake()
        return True
    return False


def certify(folder, *found, named=()):
    return certificate_for(LOOPBACK | {*named}, frozenset(found), folder)


@pytest.fixture
def installed(tmp_path):
    assert not certify(tmp_path, "192.168.1.20", "music.local").replaces_authority
    return (tmp_path / AUTHORITY).read_text()


@pytest.mark.parametrize("new", ["192.168.7.3", "172.17.0.1", "10.8.0.6", "100.101.2.3", "music-2.local"])
def test_a_tablet_goes_on_trusting_a_new_address(tmp_path, installed, new):
    certified = certify(tmp_path, new, "music.local")
    assert not certified.replaces_authority and (tmp_path / AUTHORITY).read_text() == installed
    assert accepts(installed, certified.file, new) and accepts(installed, certified.file, "music.local")
    assert "PRIVATE" not in installed
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("*.pem")} == {0o600}


def test_a_public_address_that_turns_up_is_left_out_until_it_is_named(tmp_path, installed):
    certified = certify(tmp_path, "192.168.1.20", "203.0.113.9")
    assert accepts(installed, certified.file, "192.168.1.20") and "203.0.113.9" not in certified.names
    certified = certify(tmp_path, "192.168.1.20", named=["203.0.113.9", "music.example.org"])
    again = (tmp_path / AUTHORITY).read_text()
    assert certified.replaces_authority and not accepts(installed, certified.file, "192.168.1.20")
    assert all(accepts(again, certified.file, name) for name in ("203.0.113.9", "music.example.org"))
    assert not certify(tmp_path, "10.0.0.2").replaces_authority


@pytest.mark.parametrize("site", ["bank.example.org", "203.0.113.9", "2001:db8::1"])
def test_the_authoritys_key_cannot_vouch_for_a_site_on_the_internet(tmp_path, installed, site):
    forged = certificate._new_server([site], certificate._read(tmp_path / "authority.pem"))
    certificate._write(tmp_path / "forged.pem", forged)
    assert not accepts(installed, tmp_path / "forged.pem", site)


@pytest.mark.parametrize("trouble", ["ageing", "damaged"])
def test_the_servers_certificate_is_renewed_under_the_same_authority(
    tmp_path, installed, monkeypatch, trouble
):
    (served := tmp_path / "server.pem").write_text("-----BEGIN")
    if trouble == "ageing":
        with monkeypatch.context() as patch:
            patch.setattr(certificate, "_SERVER_LASTS", timedelta(days=30))
            certify(tmp_path, "music.local")
    before = served.read_bytes()
    renewed = certify(tmp_path, "music.local").file.read_bytes()
    assert renewed != before and accepts(installed, served, "music.local")
    assert certify(tmp_path).file.read_bytes() == renewed


def test_an_authority_with_no_key_lasts_until_an_address_changes(tmp_path, installed):
    (tmp_path / "authority.pem").unlink()
    assert accepts(installed, certify(tmp_path, "192.168.1.20").file, "192.168.1.20")
    assert certify(tmp_path, "192.168.1.21").replaces_authority
    assert not certify(tmp_path, "192.168.1.22").replaces_authority


@pytest.fixture
def started(monkeypatch):
    """The settings of each server that would have run."""
    configs = []

    def run(server, sockets):
        configs.append(server.config)
        sockets[0].close()

    monkeypatch.setattr(serving.uvicorn.Server, "run", run)
    for tuning in ("gc.freeze", "sys.setswitchinterval"):
        monkeypatch.setattr(tuning, lambda *_: None)
    return configs


def test_a_certificate_of_ones_own_is_served_and_needs_the_code_too(tmp_path, installed, started, capsys):
    serving.serve("127.0.0.1", 0, ["music.local"], tmp_path / "server.pem", None)
    address, code = capsys.readouterr().out.splitlines()
    assert "https://" in address and code.endswith(f"code: {started[0].app.state.studio.setup_code}")
    assert accepts(installed, started[0].ssl_certfile, "music.local")
    assert not (tmp_path / "home" / "certificate").exists()


def test_the_printed_address_is_one_that_the_certificate_covers(tmp_path, monkeypatch, started, capsys):
    certify(tmp_path / "home" / "certificate", "192.168.1.20")
    cards = [
        SimpleNamespace(family=socket.AF_INET, address=a)
        for a in ("127.0.0.1", "203.0.113.9", "192.168.1.21")
    ]
    monkeypatch.setattr("psutil.net_if_addrs", lambda: {"cards": cards})
    monkeypatch.setattr(serving.socket, "gethostname", lambda: "Music.lan")
    serving.serve("0.0.0.0", 0, [], None, None)
    first, _, install, also, left_out = capsys.readouterr().out.splitlines()
    assert "https://192.168.1.21:" in first and install.endswith("once.") and "https://music.local:" in also
    assert "add --name 203.0.113.9" in left_out


def test_a_tablet_installs_the_certificate_once_and_sets_up_with_the_code_at_a_new_name(need, tmp_path):
    need("chromium", "certutil")
    home, tablet = tmp_path / "home", tmp_path / "tablet"
    certify(home / "certificate", "192.168.1.20", "before.local")
    (store := tablet / ".pki" / "nssdb").mkdir(parents=True)
    for step in (
        ["-N", "--empty-password"],
        ["-A", "-n", "Fipple", "-t", "C,,", "-i", home / "certificate" / AUTHORITY],
    ):
        subprocess.run(["certutil", "-d", f"sql:{store}", *step], check=True)
    installed = (home / "certificate" / AUTHORITY).read_text()
    here = ["--host-resolver-rules=MAP * 127.0.0.1", "--no-proxy-server"]
    with (
        StudioProcess(home, "--host", "0.0.0.0", "--name", "music.local") as studio,
        chromium(arguments=here, env=os.environ | {"HOME": str(tablet)}) as browser,
        new_page(browser) as page,
    ):
        code = studio.process.stdout.readline().split()[-1]
        with closing(httpx.Client(verify=trusting(installed), trust_env=False)) as client:
            assert client.get(f"https://127.0.0.1:{studio.port}/certificate.crt").text == installed
        assert studio.url == f"https://music.local:{studio.port}"
        page.goto(studio.url)
        assert page.evaluate("isSecureContext && 'getUserMedia' in navigator.mediaDevices")
        page.get_by_label("Your name").fill("Owner")
        page.get_by_label("Password").fill(PASSWORD)
        for typed, answer in (("0" * len(code), "That is not the code"), (code, "Hello, Owner")):
            page.get_by_label("code").fill(typed)
            page.get_by_label("code").press("Enter")
            expect(page.get_by_text(answer).first).to_be_visible()
        assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
        assert page.evaluate(_PRACTISE) == "ready"
        with pytest.raises(Error, match="ERR_CERT_COMMON_NAME_INVALID"):
            page.goto(f"https://other.local:{studio.port}/")


_PRACTISE = """() => new Promise(resolve => {
    const socket = new WebSocket(`wss://${location.host}/api/practice`);
    socket.onopen = () => socket.send(JSON.stringify({instrument: "piano", song: "hot cross buns"}));
    socket.onmessage = ({data}) => data.includes?.('"ready"') && resolve("ready");
    socket.onclose = () => resolve("closed");
})"""
