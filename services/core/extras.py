"""The optional extra `scan`, which reads answer cards, scans and photos."""

from importlib.util import find_spec

from storage.errors import InvalidInput

INSTALL_SCAN = 'pip install ".[scan]"'

_SCAN_MODULES = ("cv2", "onnxruntime", "pillow_heif", "rapidocr", "zxingcpp")


def can_scan() -> bool:
    return all(map(find_spec, _SCAN_MODULES))


def require_scan() -> None:
    if not can_scan():
        raise InvalidInput(
            f"This needs the optional extra `scan`. In teachdesk's folder run `{INSTALL_SCAN}`, and restart.",
            zh=f"服务器尚未安装识别组件。请管理员在 teachdesk 目录中运行 {INSTALL_SCAN}，然后重启。",
        )
