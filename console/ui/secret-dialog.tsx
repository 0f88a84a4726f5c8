import { CopyableText } from './code-block.tsx';
import { requestConfirmation } from './confirmation.tsx';

interface SecretDialogOptions {
  title: string;
  description: string;
  /** Names `text`, such as "link". */
  noun: string;
  text: string;
}

/** Shows a secret or a link that the server returns only once. */
export function showSecretDialog({ title, description, noun, text }: SecretDialogOptions): void {
  const body = (
    <>
      <p>{description} It is shown only now.</p>
      <CopyableText noun={noun} text={text} />
    </>
  );
  // It never rejects, and the dialog has no decision to wait for.
  void requestConfirmation({ title, body });
}
