"""A Sheet's parts as plain values, for comparing."""


def rows(sheet):
    return [list(row.values()) for row in sheet.cells.to_pylist()]


def damage(sheet):
    """Row numbers by title, or by title and column for damage to single cells."""
    return {
        (each.title, each.column) if each.column else each.title: sheet.row_numbers[each.rows].tolist()
        for each in sheet.damage
    }
