"""From views to input spikes: the optic lobe, and the papers' input layers."""
