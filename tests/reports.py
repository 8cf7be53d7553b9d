def causes(report):
    """The ids of a report's causes, from its JSON or its Python object."""
    return [cause["id"] for cause in getattr(report, "data", report)["causes"]]
