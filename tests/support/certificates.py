"""Self-signed certificates: a signer's, whose passphrase is "pässword", and a local server's."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12


def make_certificate(path, days_left=5, with_key=True, signs=True, person="Sam Field"):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, person)])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1)
    builder = builder.not_valid_before(now - timedelta(days=9)).not_valid_after(now + timedelta(days=days_left))
    certificate = builder.add_extension(x509.KeyUsage(signs, signs, not signs, *[False] * 6), True).sign(
        key, hashes.SHA256()
    )
    locked = serialization.BestAvailableEncryption("pässword".encode())
    path.write_bytes(pkcs12.serialize_key_and_certificates(None, key if with_key else None, certificate, None, locked))
    return Certificate.load(certificate.public_bytes(serialization.Encoding.DER))


def server_tls(path):
    """Writes the certificate and key of a server at 127.0.0.1 to `path`, and returns the context to serve with."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "A force's own authority")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
    builder = builder.add_extension(x509.BasicConstraints(ca=True, path_length=None), True)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context
