// Plain assignability cannot judge a release: it accepts a dropped optional field, and refuses a branded type or an
// added error code. So the two types are walked side by side, and the compiler judges what lies at the leaves.
import ts from 'typescript';

const { TypeFlags, SymbolFlags } = ts;
const isOptional = (symbol) => Boolean(symbol.flags & SymbolFlags.Optional);
const isStructure = (type) => Boolean(type.flags & (TypeFlags.Object | TypeFlags.Intersection));
const isGeneric = (type) => Boolean(type.flags & TypeFlags.InstantiableNonPrimitive);
const isHidden = ({ name, valueDeclaration }) =>
  name.startsWith('__@') ||
  (valueDeclaration && ts.getCombinedModifierFlags(valueDeclaration) & ts.ModifierFlags.Private);

/** How the module `current` would break a program that was written against the module `released`. */
export function breakingChanges(checker, released, current) {
  const results = new Map();
  const show = (type) => checker.typeToString(type);

  /** `supplied` is true where the program makes the value, and false where it receives it. */
  function compare(old, now, supplied) {
    if (old === now || (isGeneric(old) && isGeneric(now))) return [];
    // A type parameter that was added stands for its default.
    if (now.isTypeParameter() && now.getDefault()) return compare(old, now.getDefault(), supplied);
    const key = `${old.id} ${now.id} ${supplied}`;
    // A type that contains itself is taken to hold while it is being compared.
    if (!results.has(key)) results.set(key, []).set(key, compareOnce(old, now, supplied));
    return results.get(key);
  }

  function compareOnce(old, now, supplied) {
    if (old.isUnion() || now.isUnion()) return compareUnions(old, now, supplied);
    if (!isStructure(old) || !isStructure(now)) {
      const fits = supplied ? checker.isTypeAssignableTo(old, now) : checker.isTypeAssignableTo(now, old);
      return fits ? [] : [`: ${show(old)} became ${show(now)}`];
    }
    // Two uses of one generic type, such as Promise or Array, differ only in their arguments.
    if (old.objectFlags & now.objectFlags & ts.ObjectFlags.Reference && old.target === now.target)
      return checker
        .getTypeArguments(old)
        .flatMap((type, i) => compare(type, checker.getTypeArguments(now)[i], supplied));
    if (checker.isArrayLikeType(old) && checker.isArrayLikeType(now)) {
      const [from, to] = supplied ? [old, now] : [now, old];
      if (to.getProperty('push') && !from.getProperty('push')) return [`: ${show(old)} became ${show(now)}`];
      return compare(old.getNumberIndexType(), now.getNumberIndexType(), supplied);
    }
    return [...compareFields(old, now, supplied), ...compareCalls(old, now, supplied)];
  }

  function compareUnions(old, now, supplied) {
    const [olds, nows] = [old, now].map((type) => (type.isUnion() ? type.types : [type]));
    const fits = (a, b) => compare(a, b, supplied).length === 0;
    const mayGo = (type) => !supplied && type.flags & TypeFlags.Undefined;
    // A list of codes or names may grow.
    const isCode = (type) => type.flags & (TypeFlags.StringLiteral | TypeFlags.TemplateLiteral);
    const mayCome = (type) => supplied || (isCode(type) && olds.some(isCode));
    const lost = olds.filter((a) => !mayGo(a) && !nows.some((b) => fits(a, b)));
    const added = nows.filter((b) => !mayCome(b) && !olds.some((a) => fits(a, b)));
    const [structures, candidates] = [lost, nows].map((types) => types.filter(isStructure));
    if (structures.length === 1 && candidates.length === 1) return compare(structures[0], candidates[0], supplied);
    return [...lost.map((a) => `: lost ${show(a)}`), ...added.map((b) => `: may be ${show(b)}`)];
  }

  function compareFields(old, now, supplied) {
    const visible = (type) => type.getProperties().filter((field) => !isHidden(field));
    const changed = visible(old).flatMap((field) => {
      const same = now.getProperty(field.name);
      const faults = same
        ? compare(checker.getTypeOfSymbol(field), checker.getTypeOfSymbol(same), supplied)
        : [': dropped'];
      return faults.map((fault) => `.${field.name}${fault}`);
    });
    const required = visible(now).filter((field) => supplied && !isOptional(field) && !old.getProperty(field.name));
    const values = old.getStringIndexType();
    return [
      ...changed,
      ...required.map(({ name }) => `.${name}: added, and not optional`),
      ...(values ? compare(values, now.getStringIndexType() ?? checker.getVoidType(), supplied) : []),
    ];
  }

  function compareCalls(old, now, supplied) {
    const compareCall = (a, b) => {
      if (!b) return [': cannot be called'];
      if (supplied ? b.parameters.length < a.parameters.length : b.minArgumentCount > a.minArgumentCount)
        return [': takes other arguments'];
      const parameters = a.parameters.flatMap(({ name }, i) =>
        (b.parameters[i]
          ? compare(a.getTypeParameterAtPosition(i), b.getTypeParameterAtPosition(i), !supplied)
          : [': dropped']
        ).map((fault) => `(${name})${fault}`),
      );
      return [...parameters, ...compare(a.getReturnType(), b.getReturnType(), supplied).map((fault) => `()${fault}`)];
    };
    return [ts.SignatureKind.Call, ts.SignatureKind.Construct].flatMap((kind) =>
      checker
        .getSignaturesOfType(old, kind)
        .flatMap((a, i) => compareCall(a, checker.getSignaturesOfType(now, kind)[i])),
    );
  }

  const resolve = (symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const meanings = [
    [SymbolFlags.Value, (symbol) => checker.getTypeOfSymbol(symbol)],
    [SymbolFlags.Type, (symbol) => checker.getDeclaredTypeOfSymbol(symbol)],
  ];
  return checker.getExportsOfModule(released).flatMap((exported) => {
    const same = checker.getExportsOfModule(current).find(({ name }) => name === exported.name);
    const [old, now] = [resolve(exported), same && resolve(same)];
    const supplied = exported.name.endsWith('Options');
    return meanings
      .filter(([meaning]) => old.flags & meaning)
      .flatMap(([meaning, typeOf]) =>
        now?.flags & meaning ? compare(typeOf(old), typeOf(now), supplied) : [': not exported'],
      )
      .map((fault) => exported.name + fault);
  });
}
