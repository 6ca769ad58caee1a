interface Failure {
  message?: string;
  errors?: (string | { field?: string; code?: string; message?: string })[];
}

const REMEDIES: Record<number, string> = {
  401: "The binding's token is wrong or has expired. Ask an admin to replace it.",
  404: 'It does not exist, or the token cannot see it.',
  406: 'For a diff that is too large, use list_pull_request_files.',
};

/** GitHub's own words, and what to do next. */
export function explainFailure({ status, headers }: Response, text: string, isChange: boolean): string {
  const needed = status === 403 && headers.get('x-accepted-github-permissions');
  return [
    `GitHub answered ${status}${wordsIn(text)}.`,
    REMEDIES[status],
    needed && `The token needs: ${needed}.`,
    status >= 500 && isChange && 'The change may have been made: look before you try again.',
  ]
    .filter(Boolean)
    .join(' ');
}

function wordsIn(text: string): string {
  try {
    const { message, errors = [] } = JSON.parse(text) as Failure;
    const details = errors.map((error) =>
      typeof error === 'string'
        ? error
        : (error.message ?? `${error.field ?? 'a field'} is ${error.code ?? 'wrong'}`),
    );
    const words = [message, ...details].filter(Boolean).join('; ');
    return words && `: ${words.slice(0, 1000).replace(/\.$/, '')}`;
  } catch {
    // A proxy's page, which says nothing that the status does not.
    return '';
  }
}
