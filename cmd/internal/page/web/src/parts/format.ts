const numbers = new Intl.NumberFormat('en');

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${numbers.format(amount)} ${amount === 1 ? one : many}`;
}

export function size(bytes: number): string {
  const units = ['kB', 'MB', 'GB', 'TB'];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length);
  return power === 0 ? count(bytes, 'byte') : `${(bytes / 1000 ** power).toFixed(1)} ${units[power - 1]}`;
}

export function duration(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  if (seconds < 1) {
    return `${Math.max(1, Math.round(milliseconds))} ms`;
  }
  if (minutes < 1) {
    return `${Number((milliseconds / 1000).toFixed(1))} s`;
  }
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const dayAndTime = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});
const whole = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function shortTime(time: string): string {
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? timeOfDay : dayAndTime).format(date);
}

export function longTime(time: string): string {
  return whole.format(new Date(time));
}

/** Drops the directory that relative paths start at. */
export function shortPath(path: string): string {
  return path.replace(/^\/workspace\//, '');
}

/** Makes a sentence of one of the server's messages, unless it starts with a path. */
export function sentence(message: string): string {
  return message.replace(/^[a-z](?=[a-z]*,? )/, (letter) => letter.toUpperCase()).replace(/(?<![.?!])$/, '.');
}
