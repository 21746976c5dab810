# The builtins that are written in jq. Each opens with "def" at the start of a line, and is copied
# into its caller, so one that recurses does so through an inner function.

def error(message): message | error;
def halt_error: halt_error(5);
def debug(message): (message | debug | empty), .;
def not: if . then false else true end;
def select(test): if test then . else empty end;
def map(f): [.[] | f];
def map_values(f): .[] |= f;
def add(items): [items] | add;
def abs: if . < 0 then -. else . end;
def toarray: if type == "array" then . else [.] end;
def have_literal_numbers: true;
def have_decnum: false;

def values: select(. != null);
def nulls: select(. == null);
def booleans: select(type == "boolean");
def numbers: select(type == "number");
def strings: select(type == "string");
def arrays: select(type == "array");
def objects: select(type == "object");
def iterables: select(. >= []);
def scalars: select(. < []);
def scalars_or_empty: select(. < [] or length == 0);
def isfinite: type == "number" and (isinfinite | not);
def finites: select(isfinite);
def normals: select(isnormal);
def fma($a; $b; $c): $a * $b + $c;

def range(upto): range(0; upto; 1);
def range(from; upto): range(from; upto; 1);
def recurse: ..;
def recurse_down: ..;
def recurse(f; test): recurse(f | select(test));
def repeat(f): range(infinite) as $_ | f;
def _recurse(f): def visit: ., (f | visit); visit;
def _while(test; next): def round: select(test) | ., (next | round); round;
def _until(test; next): def round: if test then . else next | round end; round;
def first: .[0];
def last: .[-1];
def nth($n): .[$n];
def first(f): limit(1; f);
def last(f): reduce f as $item (null; $item);
def skip($n; f):
  if $n < 0 then error("skip doesn't support negative count")
  else foreach f as $item (0; . + 1; select(. > $n) | $item) end;
def nth($n; f): if $n < 0 then error("nth doesn't support negative indices") else first(skip($n; f)) end;
def isempty(f): [first(f)] == [];
def any(items; test): isempty(items | select(test)) | not;
def all(items; test): isempty(items | select(test | not));
def any(test): any(.[]; test);
def all(test): all(.[]; test);
def any: any(.);
def all: all(.);
def IN(items): any(items == .; .);
def IN(these; those): any(these == those; .);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);
def JOIN($table; rows; key): rows | [., $table[key]];
def JOIN($table; key): [JOIN($table; .[]; key)];
def JOIN($table; rows; key; joiner): JOIN($table; rows; key) | joiner;

def in(container): . as $key | container | has($key);
def inside(whole): . as $part | whole | contains($part);
def index($sought): indices($sought)[0];
def rindex($sought): indices($sought)[-1];
def flatten: flatten(infinite);
def unique_by(key): [group_by(key)[][0]];
def unique: unique_by(.);
def to_entries: [keys_unsorted[] as $key | {$key, value: .[$key]}];
def from_entries:
  reduce .[] as $entry ({};
    . + ($entry | {(.key // .Key // .name // .Name): (if has("value") then .value else .Value end)}));
def with_entries(f): to_entries | map(f) | from_entries;
def transpose: [range(map(length) | max // 0) as $column | map(.[$column])];
def _nwise($n): range(0; [length, 1] | max; $n) as $start | .[$start:$start + $n];
def _nwise(items; $n): items | _nwise($n);
def combinations:
  def from($rest): if $rest == [] then . else . + ($rest[0][] | [.]) | from($rest[1:]) end;
  . as $all | [] | from($all // []);
def combinations($n): [range($n) as $_ | .] | combinations;
def walk(f):
  def visit: if type == "object" then map_values(visit) elif type == "array" then map(visit) end | f;
  visit;

def del(target): delpaths([path(target)]);
def paths: path(.[]? | ..);
def paths(test): path(.[]? | .. | select(test));
def leaf_paths: paths(scalars);
def pick(target): . as $all | reduce path(target) as $path (null; setpath($path; $all | getpath($path)));
def tostream:
  def events($path):
    if . < [] or length == 0 then [$path, .]
    else keys_unsorted as $keys | ($keys[] as $key | .[$key] | events($path + [$key])), [$path + $keys[-1:]] end;
  events([]);
def truncate_stream(events): . as $depth | null | events | select(.[0] | length > $depth) | .[0] |= .[$depth:];

def trimstr($affix): ltrimstr($affix) | rtrimstr($affix);
def _source: if type == "string" then . elif type == "array" and . != [] then .[0]
  else error(type + " not a string or array") end;
def _flags: if type == "array" then .[1] else null end;
def test($pattern): test($pattern | _source; $pattern | _flags);
def match($pattern): match($pattern | _source; $pattern | _flags);
def match(pattern; flags): _matches(pattern; flags)[];
def _named: reduce (.captures[] | select(.name)) as $group ({}; .[$group.name] = $group.string);
def capture(pattern): match(pattern) | _named;
def capture(pattern; flags): match(pattern; flags) | _named;
def scan(pattern; flags): match(pattern; "g" + flags) | if .captures == [] then .string else [.captures[].string] end;
def scan(pattern): scan(pattern; null);
def split(pattern; flags): _split(pattern; "g" + flags);
def splits(pattern; flags): split(pattern; flags)[];
def splits(pattern): splits(pattern; null);
def sub(pattern; replacement): sub(pattern; replacement; null);
def gsub(pattern; replacement; flags): sub(pattern; replacement; flags + "g");
def gsub(pattern; replacement): sub(pattern; replacement; "g");

def todateiso8601: strftime("%Y-%m-%dT%H:%M:%SZ");
def fromdateiso8601: strptime("%Y-%m-%dT%H:%M:%SZ") | mktime;
def todate: todateiso8601;
def fromdate: fromdateiso8601;
