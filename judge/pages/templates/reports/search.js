// Which rows of the table of students a query finds.
function rowFinder(headings) {
  const OUTCOMES = new Set("ac wa pe tle mle ole re ce je missing unreadable pending".split(" "));
  // Letters that are no base letter with an accent, as people type them on a keyboard that lacks them.
  const PLAIN = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ς: "σ", ß: "ss", æ: "ae", œ: "oe", þ: "th" };
  const fold = (text) => text.replace(/['’‘ʼʻ`´]/g, "").normalize("NFKD").toLowerCase()
    .replace(/[\p{M}\p{Cf}]/gu, "").replace(/\p{L}/gu, (letter) => PLAIN[letter] ?? letter).replace(/\p{Pd}/gu, " ");
  const withoutUmlauts = (text) => text.normalize("NFD").replace(/([aou])\u0308/gi, "$1e");
  const problems = headings.filter((cell) => "problem" in cell.dataset)
    .map((cell) => ({ name: cell.dataset.problem, word: fold(cell.dataset.problem), column: cell.cellIndex }));
  const textOf = (nodes) => nodes.map((node) => node.textContent).join(" ");

  const known = new Map();
  function read(row) {
    if (!known.has(row)) {
      const named = textOf([...row.querySelectorAll(".who")]);
      const person = fold(`${named} ${withoutUmlauts(named)} ${row.dataset.keys ?? ""}`);
      known.set(row, { person, all: `${person} ${fold(textOf([...row.cells]))}` });
    }
    return known.get(row);
  }

  function textOn(row, problem) {
    const why = [...row.querySelectorAll(".why details")].filter((part) => part.textContent.startsWith(`${problem.name}: `));
    return `${read(row).person} ${fold(textOf([row.cells[problem.column], ...why]))}`;
  }

  function matches(row, word, problem) {
    if (problems.length && OUTCOMES.has(word)) {
      const cells = (problem ? [problem] : problems).map(({ column }) => row.cells[column]);
      // Somebody may be called Wa.
      return `${textOf(cells).toLowerCase()} ${read(row).person}`.split(/[\s*]+/).includes(word);
    }
    return (problem ? textOn(row, problem) : read(row).all).includes(word);
  }

  // A word is looked for in the problem that is named before it, or else in the first that is named after it.
  return (query) => {
    const words = query.split(/[\s,;，、"“”]+/).map((word) => fold(word).trim()).filter(Boolean);
    const named = words.map((word) => problems.find((problem) => problem.word === word));
    const hasOtherWords = named.includes(undefined);
    let problem = hasOtherWords ? named.find(Boolean) : undefined;
    const terms = [];
    for (const [index, word] of words.entries()) {
      if (named[index] && hasOtherWords) problem = named[index];
      else terms.push([word, problem]);
    }
    return (row) => terms.every((term) => matches(row, ...term));
  };
}
