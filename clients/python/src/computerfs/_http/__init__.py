"""HTTP/1.1, written once as coroutines.

The standard library has no asynchronous HTTP client, and its blocking one cannot be cancelled. Here only a
driver waits, so the same code serves both clients. From the bottom: driver, connection, response, transport.
"""
