// Each language that worker.ts loads, with the extensions and whole names of its files.
const names = {
  bash: 'sh bash zsh bashrc profile env envrc',
  c: 'c h',
  cpp: 'cc cpp cxx hh hpp',
  csharp: 'cs',
  css: 'css scss less',
  docker: 'dockerfile containerfile',
  go: 'go',
  ini: 'ini cfg conf gitconfig npmrc editorconfig',
  java: 'java',
  javascript: 'js mjs cjs',
  json: 'json jsonc jsonl',
  jsx: 'jsx',
  kotlin: 'kt kts',
  makefile: 'makefile mk',
  markdown: 'md markdown',
  markup: 'html htm xml svg vue svelte',
  python: 'py pyi',
  ruby: 'rb gemfile rakefile',
  rust: 'rs',
  sql: 'sql',
  swift: 'swift',
  toml: 'toml',
  tsx: 'tsx',
  typescript: 'ts mts cts',
  yaml: 'yaml yml',
};

const interpreters: Record<string, string> = { sh: 'bash', python: 'python', node: 'javascript', ruby: 'ruby' };

export function languageOf(path: string, firstLine = ''): string | undefined {
  const ending = /(?<=\.)[^./]+$|[^./]+file$/.exec(path.toLowerCase())?.[0] ?? '';
  const named = Object.entries(names).find(([, endings]) => endings.split(' ').includes(ending));
  const interpreter = /^#!.{0,60}?(sh|python|node|ruby)[\d.]*\b/.exec(firstLine)?.[1];
  return named?.[0] ?? (interpreter && interpreters[interpreter]);
}
