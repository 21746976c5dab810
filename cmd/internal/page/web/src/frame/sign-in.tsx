import { useState } from 'preact/hooks';
import { poll } from '../data/connection.ts';
import { currentToken, setToken } from '../data/token.ts';
import { sentence } from '../parts/format.ts';
import { Empty } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';

export function SignIn({ reason }: { reason: string | undefined }) {
  const [typed, setTyped] = useState('');

  function submit(event: Event) {
    event.preventDefault();
    setToken(typed);
    setTyped('');
    poll();
  }

  return (
    <main class="single">
      <Empty icon="key" title={currentToken() ? 'That token is not accepted' : 'This page needs its token'}>
        {reason && (
          <p>
            <Text>{sentence(reason)}</Text>
          </p>
        )}
        <p>
          Open the whole URL that <code>computerfs ui</code> printed, which is new at each start. For a server’s
          workspace, paste one of its tokens.
        </p>
        <form class="inline-form" onSubmit={submit}>
          <input
            type="password"
            aria-label="Token or URL"
            placeholder="Token or URL"
            autocomplete="off"
            required
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
          <button type="submit" class="button primary">
            Open
          </button>
        </form>
      </Empty>
    </main>
  );
}
