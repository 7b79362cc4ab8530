"""From a recording to views, and from views to vPN spikes."""
