// Searching a text, and marking its evidence and the search's words in it.

// Many keyboards lack Hausa's hooked letters, so the plain ones find them too.
const variants = [...data.variants, ["ɓ", "b"], ["ɗ", "d"], ["ƙ", "k"], ["ƴ", "y"]].map(([pattern, plain]) => [
  new RegExp(pattern, "g"),
  plain,
]);
// Bangla, Arabic, Persian and Devanagari digits.
const DIGITS = "০১২৩৪৫৬৭৮৯٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९";
const DIGIT = new RegExp(`[${DIGITS}]`, "g");
// A letter with its vowel signs and the consonants joined to it. A mark that cut it would break its shape.
const SYLLABLE = /.(?:\u09cd[\u200c\u200d]?\p{L}|[\p{M}\u200c\u200d])*/gsu;

// Returns the text in the one spelling that the search compares.
function fold(text) {
  const lower = text.normalize("NFKC").toUpperCase().toLowerCase();
  const plain = variants.reduce((folded, [pattern, letter]) => folded.replace(pattern, letter), lower);
  return plain.normalize("NFKC").replace(DIGIT, (digit) => DIGITS.indexOf(digit) % 10);
}

// Returns, for each syllable, whether it is part of one of the folded words.
function searchHits(syllables, words) {
  const folded = syllables.map(fold);
  const owners = folded.flatMap((letters, index) => Array(letters.length).fill(index));
  const whole = folded.join("");
  const hits = syllables.map(() => false);
  for (const word of words) {
    for (let at = whole.indexOf(word); at >= 0; at = whole.indexOf(word, at + 1)) {
      hits.fill(true, owners[at], owners[at + word.length - 1] + 1);
    }
  }
  return hits;
}

function markedText(text, findings, words) {
  const syllables = text.match(SYLLABLE) ?? [];
  const hits = words.length ? searchHits(syllables, words) : [];
  const spans = findings.flatMap(([, polarity, , evidence]) => evidence.map(([from, to]) => ({ from, to, polarity })));
  const runs = [];
  let start = 0;
  syllables.forEach((syllable, index) => {
    // The offsets count code points, and a string's own length counts an emoji twice.
    const end = start + Array.from(syllable).length;
    const span = spans.find(({ from, to }) => from < end && start < to);
    const marks = [span && colours.get(span.polarity), hits[index] && "hit"].filter(Boolean).join(" ");
    if (runs.at(-1)?.marks === marks) runs.at(-1).text += syllable;
    else runs.push({ marks, text: syllable });
    start = end;
  });
  const parts = runs.map((run) => (run.marks ? element("mark", run.marks, run.text) : run.text));
  return Object.assign(element("p", "text", ...parts), { dir: "auto" });
}
