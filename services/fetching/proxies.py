"""HTTP clients that use the machine's proxy, SOCKS too, for every address but the machine's own."""

from typing import Any

import httpx

from services.fetching.errors import UpstreamRefused

DIRECT: dict[str, Any] = dict.fromkeys(f"all://{host}" for host in ("127.0.0.1", "localhost", "[::1]"))


def new_client(**options: Any) -> httpx.Client:
    try:
        return httpx.Client(mounts=DIRECT, **options)
    except (ValueError, httpx.InvalidURL):  # its message quotes the address, which may hold a password
        raise UpstreamRefused(
            "The proxy setting cannot be used. all_proxy, https_proxy and http_proxy must start with "
            "socks5://, socks5h://, http:// or https://, and no_proxy must list host names.",
            zh="代理设置无法使用，代理地址应以 socks5:// 或 http:// 开头。",
        ) from None
