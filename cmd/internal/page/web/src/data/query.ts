export type Parameters = Record<string, string | number | boolean | undefined>;

const strayBytes = /(\p{Surrogate})/u;

function encode(value: string, encodeStray: (code: number) => string): string {
  return value
    .split(strayBytes)
    .map((part, index) => (index % 2 === 0 ? encodeURIComponent(part) : encodeStray(part.charCodeAt(0))))
    .join('')
    .replaceAll('%2F', '/');
}

function format(parameters: Parameters, encodeStray: (code: number) => string): string {
  const pairs = Object.entries(parameters)
    .filter(([, value]) => value !== undefined && value !== '' && value !== false)
    .map(([name, value]) => `${name}=${encode(String(value), encodeStray)}`);
  return pairs.length > 0 ? `?${pairs.join('&')}` : '';
}

/** Formats a query for the server, which gets each byte that is not UTF-8 as it was. */
export function serverQuery(parameters: Parameters): string {
  return format(parameters, (code) => `%${(code & 0xff).toString(16).padStart(2, '0')}`);
}

/** Formats a query for the address bar, in a form that parseAddressQuery can read back. */
export function addressQuery(parameters: Parameters): string {
  return format(parameters, (code) => `%u${code.toString(16)}`);
}

function decode(value: string): string {
  try {
    return value
      .split(/%u([0-9a-f]{4})/)
      .map((part, index) =>
        index % 2 === 0 ? decodeURIComponent(part) : String.fromCharCode(Number.parseInt(part, 16)),
      )
      .join('');
  } catch {
    return value; // someone typed a stray percent sign
  }
}

export function parseAddressQuery(query: string): Record<string, string> {
  const pairs = query.split('&').map((pair) => pair.split('='));
  return Object.fromEntries(pairs.map(([name = '', value = '']) => [name, decode(value)]));
}
