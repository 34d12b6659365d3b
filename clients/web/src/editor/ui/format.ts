// Numbers and names as people read them.

export function formatCount(count: number): string {
  return Math.round(count).toLocaleString('en');
}

export function formatBytes(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function formatPercent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** "1 edit", "2 edits". */
export function pluralize(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** "per_hectare" as "Per hectare". */
export function toLabel(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');
}

export function rounded(number: number, decimals = 2): number {
  return Number(number.toFixed(decimals));
}

/** A species' name without the Latin one that closes it. */
export function commonName(name: string): string {
  return name.replace(/(?<=\S) \([^()]*\)$/, '');
}

/** A time in seconds since 1970, with its date unless that is today. */
export function formatTime(seconds: number): string {
  const time = new Date(seconds * 1000);
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString([], { dateStyle: isToday ? undefined : 'medium', timeStyle: 'short' });
}
