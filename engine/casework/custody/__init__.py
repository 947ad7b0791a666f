"""The audit log, verification, erasure and the transfer of cases."""
