// A browser may be set to refuse storage. The page then works, and forgets at each reload.

type Area = 'localStorage' | 'sessionStorage';

export function recall(area: Area, name: string): string | undefined {
  try {
    return window[area].getItem(name) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(area: Area, name: string, value: string): void {
  try {
    window[area].setItem(name, value);
  } catch {
    return;
  }
}
