from dataclasses import replace

import pytest

from kenyon.backends.session import BATCH_BYTES, KernelSession
from lava_models.longrange import with_compartments


@pytest.mark.parametrize("compartments", [10, 5000])
def test_a_batch_is_as_many_views_as_fit_the_cache(memory, frames, compartments):
    contents = replace(memory.contents, network=with_compartments(memory.contents.circuit, compartments))
    session = KernelSession(contents, contents.circuit, scan=True)
    (views,) = memory.views(frames[:20])
    spikes, response = next(session.exchanges(views.grids))
    batch_bytes = spikes.nbytes + response.nbytes
    assert batch_bytes <= BATCH_BYTES < batch_bytes * (1 + 1 / session.batch)
