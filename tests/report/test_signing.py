import io
from datetime import UTC, datetime, timedelta

import pytest
from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import validate_pdf_signature
from pyhanko_certvalidator import ValidationContext

from engine.domain.errors import BadInput
from engine.report.lead import render_lead_report
from engine.report.signing import sign_report
from tests.support.reports import lead_report, refused, text


def make_certificate(path, days_left=5, with_key=True):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Sam Field")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1)
    builder = builder.not_valid_before(now - timedelta(days=9)).not_valid_after(now + timedelta(days=days_left))
    certificate = builder.add_extension(x509.KeyUsage(True, True, *[False] * 7), True).sign(key, hashes.SHA256())
    locked = serialization.BestAvailableEncryption("pässword".encode())
    path.write_bytes(pkcs12.serialize_key_and_certificates(None, key if with_key else None, certificate, None, locked))
    return Certificate.load(certificate.public_bytes(serialization.Encoding.DER))


def statuses(pdf, root):
    signatures = PdfFileReader(io.BytesIO(pdf)).embedded_signatures
    context = ValidationContext(trust_roots=[root], allow_fetching=False)
    return [validate_pdf_signature(signature, context) for signature in signatures]


@pytest.fixture(scope="module")
def pdf():
    return render_lead_report(lead_report(refused()))


def test_a_signed_report_keeps_its_bytes_and_shows_any_later_change(pdf, tmp_path):
    root = make_certificate(tmp_path / "me.p12")
    signed = sign_report(pdf, tmp_path / "me.p12", "pässword")
    assert signed.startswith(pdf)
    assert text(signed) == text(pdf)
    assert b"ETSI.CAdES.detached" in signed
    assert [status.bottom_line for status in statuses(signed, root)] == [True]
    assert [status.intact for status in statuses(signed.replace(b"(Sam Field)", b"(Sam Yield)"), root)] == [False]


def test_a_reviewer_can_sign_afterwards(pdf, tmp_path):
    root = make_certificate(tmp_path / "me.p12")
    twice = sign_report(sign_report(pdf, tmp_path / "me.p12", "pässword"), tmp_path / "me.p12", "pässword")
    assert [status.bottom_line for status in statuses(twice, root)] == [True, True]


@pytest.mark.parametrize(
    ("how", "passphrase", "cause"),
    [
        ({}, "wrong", "passphrase"),
        ({"with_key": False}, "pässword", "private key"),
        ({"days_left": -1}, "pässword", "valid only"),
    ],
)
def test_an_unusable_certificate_is_named(pdf, tmp_path, how, passphrase, cause):
    make_certificate(tmp_path / "me.p12", **how)
    with pytest.raises(BadInput, match=rf"me\.p12.*{cause}"):
        sign_report(pdf, tmp_path / "me.p12", passphrase)
