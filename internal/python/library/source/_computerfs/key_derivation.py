"""hashlib's PBKDF2 (RFC 8018), which OpenSSL provides elsewhere."""


def pbkdf2_hmac(hash_name: str, password: bytes, salt: bytes, iterations: int, dklen: int | None = None) -> bytes:
    """Derive a key from a password, with HMAC as the pseudorandom function."""
    import hmac

    if iterations < 1:
        raise ValueError("iteration value must be greater than 0.")
    if dklen is not None and dklen < 1:
        raise ValueError("key length must be greater than 0.")
    secret = bytes(memoryview(password))
    size = hmac.new(secret, digestmod=hash_name).digest_size
    length = dklen or size
    key = bytearray()
    while len(key) < length:
        link = bytes(memoryview(salt)) + (len(key) // size + 1).to_bytes(4)
        block = 0
        for _ in range(iterations):
            link = hmac.digest(secret, link, hash_name)
            block ^= int.from_bytes(link)
        key += block.to_bytes(size)
    return bytes(key[:length])
