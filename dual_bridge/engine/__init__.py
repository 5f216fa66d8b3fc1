"""The trio tasks: windows, the relay and recipes. Commands go in, events come out."""
