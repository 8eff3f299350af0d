import pytest

from plugins.module_utils._watch.connections import share_out


@pytest.mark.parametrize(("files", "servers"), [(1024, 200), (1024, 896), (1024, 897), (1024, 2000), (256, 5000)])
def test_the_connections_fit_into_the_open_files(files, servers):
    allowance = share_out(files, servers, 384)
    assert min(allowance.kept + allowance.visits, servers) <= files - 100
    assert (allowance.kept == servers) == (servers <= 896)
    assert 0 < min(allowance.workers, servers) <= allowance.visits
