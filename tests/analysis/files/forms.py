"""A table as the programs that people use would save it."""

import csv

FORMS = {
    "excel": lambda table: "\ufeff" + table.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
    "r": lambda table: table.set_axis(range(1, len(table) + 1)).to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "tabs": lambda table: table.to_csv(index=False, sep="\t"),
    "capitals, reversed": lambda table: table.iloc[:, ::-1].rename(columns=str.upper).to_csv(index=False),
    "title, empty rows": lambda table: (
        "First week\n\n" + table.to_csv(index=False, lineterminator="\n\n") + "," * (table.shape[1] - 1)
    ),
}
