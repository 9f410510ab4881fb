// The truth about a TypeScript project, by the JavaScript compiler's own checker.
// node typescript_truth.cjs TYPESCRIPT_FOLDER, in the project, with a JSON list of files on stdin.
// It prints the functions and their sites in the shape of truth.py.
const fs = require("node:fs");
const path = require("node:path");
const ts = require(process.argv[2]);

const OPTIONS = {
  allowImportingTsExtensions: true,
  allowJs: true,
  jsx: ts.JsxEmit.Preserve,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  noEmit: true,
  strict: true,
  target: ts.ScriptTarget.ESNext,
  types: [],
};
const NEAREST_FIRST = ["call", "value", "import", "base", "related", "unknown", "other"];

const root = process.cwd();
const files = JSON.parse(fs.readFileSync(0, "utf8")).map((file) => path.resolve(file));
const program = ts.createProgram(files, OPTIONS, hostWithEachFoldersPaths());
const checker = program.getTypeChecker();
const sources = new Set(files.map((file) => program.getSourceFile(file)));

// One program holds all files, tests too. Each imports by the `paths` of its nearest tsconfig.json.
function hostWithEachFoldersPaths() {
  const host = ts.createCompilerHost(OPTIONS, true);
  const reader = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
  host.resolveModuleNameLiterals = (literals, file) => {
    const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
    const own = config ? ts.getParsedCommandLineOfConfigFile(config, {}, reader).options : {};
    const { paths, baseUrl, pathsBasePath } = own;
    const options = { ...OPTIONS, paths, baseUrl, pathsBasePath };
    return literals.map((literal) => ts.resolveModuleName(literal.text, file, options, host));
  };
  return host;
}

function eachNode(action) {
  const visit = (node) => {
    action(node);
    ts.forEachChild(node, visit);
  };
  sources.forEach(visit);
}

const pathOf = (node) => path.relative(root, node.getSourceFile().fileName).replaceAll("\\", "/");
const lineAt = (node, offset) => node.getSourceFile().getLineAndCharacterOfPosition(offset).line + 1;
const firstLine = (node) => lineAt(node, node.getStart());

function isWrapper(node) {
  return (
    ts.isParenthesizedExpression(node) ||
    ts.isAssertionExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isNonNullExpression(node)
  );
}

function functionIn(declaration) {
  let value = declaration.initializer;
  while (value && isWrapper(value)) value = value.expression;
  return value && (ts.isArrowFunction(value) || ts.isFunctionExpression(value)) ? value : undefined;
}

function definesFunction(node) {
  if (!node.name || !ts.isMemberName(node.name)) return false;
  if (ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node)) return true;
  if (ts.isAccessor(node)) return !ts.isInterfaceDeclaration(node.parent);
  const holdsValue =
    ts.isVariableDeclaration(node) ||
    ts.isPropertyDeclaration(node) ||
    ts.isPropertyAssignment(node);
  return holdsValue && functionIn(node) !== undefined;
}

function qualifiedName(node) {
  const names = [];
  for (let outer = node; outer; outer = outer.parent) {
    if (outer.name && ts.isMemberName(outer.name)) names.unshift(outer.name.text);
  }
  return names.join(".");
}

function declarationsOf(symbol) {
  if (!symbol) return [];
  const target = symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  return checker.getRootSymbols(target).flatMap((rootSymbol) => rootSymbol.declarations ?? []);
}

function membersNamed(type, name) {
  const members = type.isUnion() ? type.types : [type];
  return members.flatMap((member) => declarationsOf(checker.getPropertyOfType(member, name)));
}

// The members that a member overrides or implements, at any distance.
function basesOf(member, bases = new Set()) {
  const owner = member.parent;
  const types = (owner.heritageClauses ?? [])
    .flatMap((clause) => clause.types)
    .map((base) => checker.getTypeAtLocation(base));
  if (ts.isObjectLiteralExpression(owner)) types.push(checker.getContextualType(owner));
  for (const type of types.filter(Boolean)) {
    for (const base of membersNamed(type, member.name?.text ?? "")) {
      if (base !== member && !bases.has(base)) basesOf(base, bases.add(base));
    }
  }
  return bases;
}

function expressionOf(name) {
  const outer = name.parent;
  const isMember = ts.isPropertyAccessExpression(outer) && outer.name === name;
  return isMember || outer.argumentExpression === name ? outer : name;
}

function isCalled(expression) {
  const outer = expression.parent;
  if (isWrapper(outer)) return isCalled(outer);
  if (ts.isCallOrNewExpression(outer) || ts.isDecorator(outer)) {
    return outer.expression === expression;
  }
  if (ts.isPropertyAccessExpression(outer) && ["call", "apply"].includes(outer.name.text)) {
    return isCalled(outer);
  }
  return outer.tag === expression || (ts.isJsxOpeningLikeElement(outer) && outer.tagName === expression);
}

function isImport(name) {
  const outer = name.parent;
  return ts.isImportOrExportSpecifier(outer) || ts.isImportClause(outer) || ts.isExportAssignment(outer);
}

function isMention(name) {
  const outer = name.parent;
  if (isImport(name) || ts.isShorthandPropertyAssignment(outer)) return true;
  if (ts.isBindingElement(outer)) return ts.isObjectBindingPattern(outer.parent);
  return ts.isPropertyAccessExpression(outer) || outer.name !== name;
}

function targetsOf(name, called) {
  const outer = name.parent;
  if (ts.isStringLiteral(name) && !ts.isElementAccessExpression(outer)) return [];
  if (ts.isShorthandPropertyAssignment(outer)) {
    return declarationsOf(checker.getShorthandAssignmentValueSymbol(outer));
  }
  if (ts.isBindingElement(outer) && outer.initializer !== name) {
    return membersNamed(checker.getTypeAtLocation(outer.parent), name.text);
  }
  const declarations = declarationsOf(checker.getSymbolAtLocation(name));
  if (!called || !declarations.some(onlyPassesOn)) return declarations;
  // After `const { parse } = tools`, the type of `parse` still tells which function it is.
  const signatures = checker.getTypeAtLocation(name).getCallSignatures();
  const behind = signatures.map((signature) => definedBy.get(signature.declaration));
  return [...declarations, ...behind.filter(Boolean)];
}

function onlyPassesOn(declaration) {
  return ts.isBindingElement(declaration) || ts.isShorthandPropertyAssignment(declaration);
}

function kindOf(defined, mention, target) {
  const called = mention.called || (defined.isAccessor && !mention.isImport);
  if (defined.declarations.includes(target)) {
    if (called) return "call";
    return mention.isImport ? "import" : "value";
  }
  const isOurs = sources.has(target.getSourceFile());
  if (mention.onSuper) return "other";
  if (defined.bases.has(target)) return called && isOurs ? "base" : "related";
  if (!isOurs || ts.isClassLike(target)) return "other";
  const other = functions.get(target);
  if (other) return defined.declarations.some((own) => other.bases.has(own)) ? "related" : "other";
  // A variable, a parameter or a member of a structural type may hold the function.
  return called || ts.isTypeElement(target) ? "unknown" : "other";
}

const functions = new Map(); // by each of their declarations
const definedBy = new Map(); // from the node that has the signature to its declaration
eachNode((node) => {
  if (!definesFunction(node)) return;
  definedBy.set(functionIn(node) ?? node, node);
  if (functions.has(node)) return;
  const siblings = checker.getSymbolAtLocation(node.name)?.declarations ?? [];
  const declarations = [...new Set([node, ...siblings.filter(definesFunction)])];
  const isAccessor = ts.isAccessor(node);
  const defined = { node, declarations, isAccessor, bases: basesOf(node), sites: [] };
  for (const declaration of declarations) functions.set(declaration, defined);
});

const byName = new Map(); // also by each name under which a function is imported
function addName(name, defined) {
  byName.set(name, (byName.get(name) ?? new Set()).add(defined));
}
for (const defined of functions.values()) addName(defined.node.name.text, defined);
eachNode((node) => {
  if (!ts.isIdentifier(node) || !isImport(node)) return;
  for (const target of targetsOf(node, false)) {
    if (functions.has(target)) addName(node.text, functions.get(target));
  }
});

eachNode((name) => {
  const mayBeName = ts.isMemberName(name) || ts.isStringLiteral(name);
  if (!mayBeName || !byName.has(name.text) || !isMention(name)) return;
  const expression = expressionOf(name);
  const mention = {
    called: isCalled(expression),
    isImport: isImport(name) || ts.isPartOfTypeNode(name) || ts.isTypeQueryNode(name.parent),
    onSuper: expression.expression?.kind === ts.SyntaxKind.SuperKeyword,
  };
  const targets = targetsOf(name, mention.called);
  const place = [pathOf(name), firstLine(expression), firstLine(name)];
  for (const defined of byName.get(name.text)) {
    const kinds = targets.map((target) => kindOf(defined, mention, target));
    const nearest = NEAREST_FIRST.find((kind) => kinds.includes(kind)) ?? "unknown";
    defined.sites.push([...place, nearest, false]);
  }
});

const rows = [...new Set(functions.values())].map(({ node, declarations, sites }) => {
  const spans = declarations.map((part) => [firstLine(part), lineAt(part, part.end)]);
  return [pathOf(node), node.name.text, qualifiedName(node), spans, sites];
});
process.stdout.write(JSON.stringify(rows));
