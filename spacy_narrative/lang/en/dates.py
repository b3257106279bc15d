"""The words of dates."""

from . import word_set

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
COUNTS = {"a": 1, "an": 1, "the": 1} | {
    word: number
    for number, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1)  # noqa: SIM905
}
ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()  # noqa: SIM905
DAYS_FROM_TODAY = {"the day before yesterday": -2, "the day after tomorrow": 2, "yesterday": -1, "tomorrow": 1}
DAYS_FROM_TODAY |= {"last night": -1, "today": 0, "tonight": 0}
PARTS_OF_DAY = word_set("morning afternoon evening night")
STEPS_FROM_NOW = {"last": -1, "this": 0, "next": 1}
STEPS_FROM_THEN = {"that": 0, "that same": 0, "the same": 0, "the next": 1, "the following": 1, "the previous": -1}
DIRECTIONS_FROM_THEN = {"later": 1, "afterwards": 1, "earlier": -1}
NO_ONE_DATE = word_set("""after before since until till by for between within through throughout every each to past
    about around some nearly almost over than or when while if ahead prior twenty thirty forty fifty hundred""")
"""Before a date, one of these makes it a limit, a length, a habit, a rough time or a part of something else."""
ANCHORING = word_set("on in during")
JOINING = word_set("and or to until till through")
