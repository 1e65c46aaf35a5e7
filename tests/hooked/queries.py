"""What captured queries did, whether or not they were prepared."""

import re


def verbs(queries):
    run = (re.sub(r"^(DISCARD PLANS; )?EXECUTE ", "", query["sql"].lstrip()) for query in queries)
    return [verb for sql in run if (verb := re.match(r"[A-Za-z]*", sql)[0]) != "PREPARE"]
