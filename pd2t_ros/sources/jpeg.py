"""Tells a whole JPEG from a truncated one, whose rest OpenCV would fill with grey."""

from io import BytesIO

from pd2t_ros.errors import InputError

START, _END = b"\xff\xd8", b"\xff\xd9"
# Arbitrary data, with each restart marker that the decoder may be waiting for.
_FILLER = b"".join(b"\x5a" * 32 + bytes([0xFF, marker]) for marker in range(0xD0, 0xD8))


def whole_jpeg(content: bytes, first_scan: int, what: str) -> bytes:
    """Up to its end marker, which is added if it is missing."""
    end = content.find(_END, first_scan)
    if end >= 0 and not content[end + len(_END) :].strip(b"\0"):
        return content
    # A camera pads its buffer with zeros, which would pass for the missing pixels.
    body = content[: end if end >= 0 else len(content.rstrip(b"\0")) + 4]
    try:
        # The decoder reads on into the filler only if it still lacks pixels.
        whole = _pixels(body + _END) == _pixels(body + _FILLER + _END)
    except OSError:
        whole = False
    if not whole:
        raise InputError(f"{what} is truncated or damaged")
    return body + _END


def _pixels(content: bytes) -> bytes:
    from PIL.JpegImagePlugin import JpegImageFile

    return JpegImageFile(BytesIO(content)).tobytes()
