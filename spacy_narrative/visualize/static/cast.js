// The characters, with the merges that the reader has made.
class Cast {
  constructor(data, merges) {
    this.byId = new Map(data.characters.map((who) => [who.id, { ...who }]));
    for (const { part, whole } of merges) this.merge(this.get(part), this.get(whole));
    const weight = (who) => who.chain.length + who.quotes;
    this.all = [...this.byId].filter(([id, who]) => id === who.id).map(([, who]) => who).sort((a, b) => !a.row - !b.row || weight(b) - weight(a));
    this.ties = data.ties
      .map(([source, target, speaks, acts]) => ({ source: this.get(source), target: this.get(target), speaks, acts }))
      .filter(({ source, target }) => source !== target);
  }

  get(id) {
    return this.byId.get(id);
  }

  merge(part, whole) {
    if (!part || !whole || part === whole) return;
    const union = (a = [], b = []) => [...new Set([...a, ...b])];
    whole.chain = [...new Map([...part.chain, ...whole.chain])].sort((a, b) => a[0] - b[0]);
    whole.aliases = union(whole.aliases, part.aliases);
    whole.mentions += part.mentions;
    whole.quotes += part.quotes;
    if (part.row && whole.row) whole.row = { ...whole.row, aliases: union(whole.row.aliases, part.row.aliases) };
    for (const [id, who] of this.byId) if (who === part) this.byId.set(id, whole);
  }

  rows() {
    return this.all.filter((who) => who.row).map(({ row, id, name, mentions, quotes, chain }) => ({ ...row, id, name, mentions, quotes, events: chain.length }));
  }
}
