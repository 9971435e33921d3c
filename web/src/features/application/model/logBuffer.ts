export interface LogLine {
  /** Counts from the stream's first line, so a line keeps it while older ones go. */
  id: number;
  pod: string;
  time: string;
  text: string;
}

export interface LogView {
  lines: readonly LogLine[];
  dropped: number;
}

export const logLimits = { lines: 20_000, characters: 8_000_000, line: 16_000 };

/** Holds the end of a log of any length. */
export class LogBuffer {
  private lines: LogLine[] = [];
  private first = 0;
  private next = 0;
  private characters = 0;

  constructor(private readonly limits = logLimits) {}

  add(pod: string, time: string, whole: string): void {
    // A slice would keep the whole string alive, and joining copies.
    const text =
      whole.length > this.limits.line
        ? [whole.slice(0, this.limits.line), '… (download the log for the rest)'].join('')
        : whole;
    this.lines.push({ id: this.next++, pod, time, text });
    this.characters += text.length;
    while (this.lines.length - this.first > this.limits.lines || this.characters > this.limits.characters) {
      this.characters -= this.lines[this.first++]?.text.length ?? 0;
    }
    // Dropped lines go in batches, since shifting for each would copy all the others.
    if (this.first * 4 > this.lines.length) {
      this.lines = this.lines.slice(this.first);
      this.first = 0;
    }
  }

  view(): LogView {
    const lines = this.lines.slice(this.first);
    return { lines, dropped: this.next - lines.length };
  }
}
