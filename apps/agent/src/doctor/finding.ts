export interface Finding {
  check: string;
  /** `skipped`: an earlier failure is the cause, and this would only be its symptom. */
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  message: string;
  remedy?: string;
}

export const ok = (check: string, message: string): Finding => ({ check, status: 'ok', message });
export const warning = (check: string, message: string, remedy?: string): Finding => ({
  check,
  status: 'warning',
  message,
  remedy,
});
export const failed = (check: string, message: string, remedy: string): Finding => ({
  check,
  status: 'failed',
  message,
  remedy,
});
export const skipped = (check: string): Finding => ({
  check,
  status: 'skipped',
  message: 'Not checked, because of the failure above.',
});
