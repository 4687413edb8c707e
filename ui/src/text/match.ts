// Finding names by a few of their letters, as "PrSe" finds PricingService.

function startsWord(text: string, at: number): boolean {
  return at === 0 || /[^\p{L}\d]./u.test(text.slice(at - 1, at + 1)) || /\p{Lu}/u.test(text.charAt(at));
}

/** Whether the query is made of the starts of some of the text's words, in order. */
function matchesHumps(query: string, text: string, lower: string): boolean {
  let ends = [0];
  for (const [index, letter] of query.split("").entries()) {
    const next: number[] = [];
    for (let at = lower.indexOf(letter, ends[0]); at >= 0; at = lower.indexOf(letter, at + 1)) {
      if (startsWord(text, at) || (index > 0 && ends.includes(at))) next.push(at + 1);
    }
    if (next.length === 0) return false;
    ends = next;
  }
  return true;
}

/** Lower is better, and null is no match. */
export function rank(query: string, text: string): number | null {
  const [wanted, lower] = [query.toLowerCase(), text.toLowerCase()];
  const at = lower.indexOf(wanted);
  const brevity = text.length / 1000;
  if (at >= 0) return (at === 0 ? 0 : startsWord(text, at) ? 1 : 3) + brevity;
  return matchesHumps(wanted.replaceAll(" ", ""), text, lower) ? 2 + brevity : null;
}

export function best<T>(query: string, items: readonly T[], textOf: (item: T) => string, most: number): T[] {
  if (query === "") return items.slice(0, most);
  const ranked = items.flatMap((item) => {
    const place = rank(query, textOf(item));
    return place === null ? [] : [{ item, place }];
  });
  ranked.sort((left, right) => left.place - right.place);
  return ranked.slice(0, most).map(({ item }) => item);
}
