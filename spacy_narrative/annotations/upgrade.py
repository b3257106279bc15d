"""Records of earlier releases, in today's form. Nothing else knows the earlier forms."""

from typing import Any

from .records import CHARACTER, CONTENT, CONTEXT, EVENT, MENTION, QUOTE, pack_weights

Tables = dict[str, dict[int, Any]]
"""Each slot's records, by the slot's name and the record's id."""


def upgrade(tables: Tables) -> None:
    """Replace the tables' old records. The records themselves, which are the Doc's, stay as they are."""
    for at, event in tables[EVENT.name].items():
        if event.get("content"):
            tables[CONTENT.name][at] = {"format": CONTENT.format, "targets": event["content"]}
    for at, context in tables[CONTEXT.name].items():
        if context["format"] == 1:
            attention = pack_weights((int(step), weight) for step, weight in context["attention"])
            tables[CONTEXT.name][at] = {"weights": "recontext", **context, "attention": attention}
    _key_characters_by_id(tables)


def _key_characters_by_id(tables: Tables) -> None:
    """Mentions up to format 2 each described their character, and they and quotes referred to it by name."""
    mentions = {at: mention for at, mention in sorted(tables[MENTION.name].items()) if mention["format"] <= 2}
    ids = {mention["name"]: at for at, mention in reversed(mentions.items())}
    aliases: dict[str, dict[str, None]] = {name: {"narrator": None} if name == "narrator" else {} for name in ids}
    for at, mention in mentions.items():
        tables[MENTION.name][at] = {**mention, "character": ids[mention["name"]] - at}
        aliases[mention["name"]] |= {mention["alias"]: None} if "alias" in mention else {}
    for name, at in ids.items():
        members = [ids[member] - at for member in mentions[at].get("members", ()) if member in ids]
        described = {"id": -1, "kind": "person", "gender": None, **mentions[at], "format": CHARACTER.format}
        tables[CHARACTER.name][at] = {**described, "members": members, "cast_aliases": list(aliases[name])}
    for at, quote in tables[QUOTE.name].items():
        if quote["format"] == 1:
            speaker = ids[quote["speaker"]] - at if quote["speaker"] in ids else None
            addressees = [ids[name] - at for name in quote["addressees"] if name in ids]
            tables[QUOTE.name][at] = {**quote, "speaker": speaker, "addressees": addressees}
