from tests.casework.linking.conftest import heron, voxcase, workspace

__all__ = ["heron", "voxcase", "workspace"]
