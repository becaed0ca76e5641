import re
from urllib.parse import urljoin

import pytest


@pytest.mark.parametrize("path", ["", "docs"])
def test_a_page_loads_everything_from_its_own_server(http, server, path):
    addresses = re.findall(r'(?:href|src)="([^"]+)"', re.sub(r"(?s)<script>.*?</script>", "", http.get(path).text))
    assert len(addresses) >= 3
    for address in (urljoin(server.url, each) for each in addresses):
        assert address.startswith(server.url)
        assert http.get(address).status_code == 200, address


def test_the_fonts_are_served(http):
    fonts = re.findall(r'url\("static/(fonts/[^"]+)"', http.get("").text)
    assert {http.get(f"static/{font}").content[:4] for font in fonts} == {b"wOF2"}


def test_plotly_is_compressed_and_cached_for_good(http):
    (name,) = re.findall(r"plotly-[\w.]+\.js", http.get("").text)
    packed, plain = http.get(name), http.get(name, headers={"Accept-Encoding": "identity"})
    assert packed.headers["Content-Encoding"] == "gzip"
    assert "immutable" in packed.headers["Cache-Control"]
    assert "Content-Encoding" not in plain.headers
    assert packed.content == plain.content


def test_a_sandboxed_frame_may_load_the_fonts(http):
    headers = http.get("static/fonts/text.woff2", headers={"Origin": "null"}).headers
    assert headers["Access-Control-Allow-Origin"] == "*"


def test_an_unchanged_page_is_not_sent_again(http):
    first = http.get("").headers
    assert (first["Content-Encoding"], first["Content-Type"]) == ("gzip", "text/html; charset=utf-8")
    assert http.get("", headers={"If-None-Match": first["ETag"]}).status_code == 304


@pytest.mark.parametrize("path", ["", "docs"])
def test_the_policy_keeps_to_this_host_and_allows_framing(http, server, path):
    policy = http.get(path).headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors" not in policy
    own = rf"'self'( (http|ws)s?://127\.0\.0\.1:{server.port})+"
    assert re.search(rf"default-src {own}; script-src {own} 'sha256-[\w+/=]+';", policy)


@pytest.mark.parametrize(
    ("host", "named"), [("maths.example:8443, inner", {"maths.example:8443"}), ("[::1]:80", set()), ("a *", set())]
)
def test_the_policy_names_the_host_that_a_proxy_was_asked_for_if_it_can(http, host, named):
    policy = http.get("", headers={"X-Forwarded-Host": host}).headers["Content-Security-Policy"]
    assert set(re.findall(r"://([^ ;]+)", policy)) == named
