"""Gives hashlib the function that it would take from OpenSSL."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def pbkdf2_hmac(hash_name: str, password: bytes, salt: bytes, iterations: int, dklen: int | None = None) -> bytes:
    """Derive a key from a password, as RFC 8018 says."""
    import hashlib

    inner, outer = hashlib.new(hash_name), hashlib.new(hash_name)
    length = inner.digest_size if dklen is None else dklen
    if iterations < 1 or length < 1:
        raise ValueError("the iterations and the key length must be greater than 0")
    key = bytes(memoryview(password))
    if len(key) > inner.block_size:
        key = hashlib.new(hash_name, key).digest()
    key = key.ljust(inner.block_size, b"\0")
    inner.update(bytes(byte ^ 0x36 for byte in key))
    outer.update(bytes(byte ^ 0x5C for byte in key))
    derived = b""
    while len(derived) < length:
        message, block = bytes(memoryview(salt)) + (len(derived) // inner.digest_size + 1).to_bytes(4), 0
        for _ in range(iterations):
            first, second = inner.copy(), outer.copy()
            first.update(message)
            second.update(first.digest())
            message = second.digest()
            block ^= int.from_bytes(message)
        derived += block.to_bytes(inner.digest_size)
    return derived[:length]


def amend(module: dict[str, Any]) -> None:
    module["pbkdf2_hmac"] = pbkdf2_hmac
    module["__all__"] += ("pbkdf2_hmac",)
