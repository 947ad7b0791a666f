"""The database of suspects, and enrolment into it."""
