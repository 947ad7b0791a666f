"""Optional PAdES signing with the examiner's own certificate. It asks no server for a time stamp or revocations."""

import io
from datetime import UTC, datetime
from pathlib import Path

from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers

from engine.domain.errors import BadInput


def sign_report(pdf: bytes, certificate: Path, passphrase: str = "") -> bytes:
    """Appends a signature, so the result starts with the very bytes that were issued. `certificate` is PKCS #12."""
    try:
        signer = signers.SimpleSigner.load_pkcs12_data(certificate.read_bytes(), (), passphrase.encode() or None)
    except (ValueError, TypeError, AttributeError) as error:
        cause = "the passphrase is wrong, or this is not a .p12 or .pfx file with a certificate and its private key."
        raise BadInput(certificate, cause) from error
    first, last = signer.signing_cert.not_valid_before, signer.signing_cert.not_valid_after
    if not first <= datetime.now(UTC) <= last:
        raise BadInput(certificate, f"the certificate is valid only from {first:%Y-%m-%d} to {last:%Y-%m-%d}.")
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    name = f"Signature{len(writer.prev.embedded_signatures) + 1}"  # a reviewer may sign after the examiner
    details = signers.PdfSignatureMetadata(field_name=name, subfilter=fields.SigSeedSubFilter.PADES)
    return signers.sign_pdf(writer, details, signer).getvalue()
