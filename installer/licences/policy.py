"""Which licences allow a part to be passed on inside an application that is under the Apache licence."""

from license_expression import AND, OR, ExpressionError, LicenseWithExceptionSymbol, get_spdx_licensing

_PERMISSIVE = {
    "0BSD",
    "Apache-2.0",
    "blessing",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "BSD-3-Clause-Clear",
    "BSL-1.0",
    "bzip2-1.0.6",
    "CC0-1.0",
    "FTL",
    "HPND",
    "ICU",
    "IJG",
    "ISC",
    "libpng-2.0",
    "libtiff",
    "MIT",
    "MIT-0",
    "MIT-CMU",
    "Unlicense",
    "MIT-Modern-Variant",
    "PSF-2.0",
    "Python-2.0",
    "Unicode-3.0",
    "Unicode-DFS-2016",
    "X11",
    "Zlib",
    "Bitstream-Vera",
    "CC-BY-3.0",
    "CC-BY-4.0",
    "OFL-1.1",
    # Terms that have no SPDX name. The register says what each is.
    "LicenseRef-BSD",
    "LicenseRef-free-for-any-use",
    "LicenseRef-public-domain",
    "LicenseRef-Microsoft-runtime",
    "LicenseRef-Intel-Simplified",
    "LicenseRef-NVIDIA-runtime",
}
_WEAK_COPYLEFT = {
    "LGPL-2.0-or-later",
    "LGPL-2.1-only",
    "LGPL-2.1-or-later",
    "LGPL-3.0-only",
    "LGPL-3.0-or-later",
    "MPL-2.0",
}
"""They bind the part alone, provided that a user can replace it and get its source."""
_FREEING_EXCEPTIONS = {"Bootloader-exception", "GCC-exception-3.1", "LLVM-exception"}
_LICENSING = get_spdx_licensing()


def is_allowed(expression: str) -> bool:
    return _is_met(expression, _PERMISSIVE | _WEAK_COPYLEFT)


def is_permissive(expression: str) -> bool:
    return _is_met(expression, _PERMISSIVE)


def licences_in(expression: str) -> list[str]:
    """Empty for text that is no SPDX expression."""
    try:
        keys: list[str] = _LICENSING.license_keys(expression, simple=True)
    except ExpressionError:
        return []
    return keys if all(key in _LICENSING.known_symbols or key.startswith("LicenseRef-") for key in keys) else []


def _is_met(expression: str, accepted: set[str]) -> bool:
    def met(term: object) -> bool:
        if isinstance(term, AND | OR):
            return (all if isinstance(term, AND) else any)(map(met, term.args))
        if isinstance(term, LicenseWithExceptionSymbol):
            return term.exception_symbol.key in _FREEING_EXCEPTIONS
        return str(term) in accepted

    return bool(licences_in(expression)) and met(_LICENSING.parse(expression, simple=True))
