"""Common first names, most of them English."""

_MALE = """
    aaron abraham adam alan albert alexander alfred andrew anthony arthur ben benjamin bernard bill billy bob brian
    bruce carl carlos charles charlie christopher dan daniel dave david dennis dick donald douglas edgar edmund edward
    edwin eric ernest eugene francis frank fred frederick gary geoffrey george gerald gilbert greg harold harry henry
    herbert horace howard hugh hugo ian isaac ivan jack jacob jake james jason jeff jerry jim jimmy joe john johnny
    jonas jonathan joseph joshua juan keith kevin larry lawrence leonard lewis louis luke mark martin matthew michael
    mike mohammed nathan ned nicholas nick oliver oscar patrick paul peter philip ralph raymond richard robert roger
    ronald rupert ryan samuel scott simon stephen steve steven ted theodore thomas tim timothy tom tomas tommy tony
    victor vincent walter will william"""
_FEMALE = """
    abigail ada agatha agnes alice amanda amelia amy angela ann anna anne annie barbara beatrice bertha bess beth
    betsy betty carol caroline catherine cecilia charlotte clara constance cynthia daisy deborah diana dinah dora
    dorothy edith eleanor eliza elizabeth ella ellen elsie emily emma esther ethel eva eve fanny fatima florence
    frances gertrude grace greta hannah harriet helen hester ida irene isabel isabella jane janet jennifer jenny
    jessica joan josephine judith julia karen kate katherine kitty laura lily linda lisa lizzy louisa louise lucy
    lydia mabel maggie margaret maria marian marie martha mary matilda maud meg michelle molly nancy nell nora olivia
    patricia peggy polly rachel rebecca rosa rose ruth sally sara sarah sophia sophie sue susan sylvia victoria"""

FIRST_NAMES: dict[str, str | None] = {**dict.fromkeys(_MALE.split(), "m"), **dict.fromkeys(_FEMALE.split(), "f")}
"""Each with its grammatical gender."""
