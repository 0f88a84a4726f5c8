import { EventSourceParserStream } from 'eventsource-parser/stream';
import type {
  ImportEvent,
  ImportProgress,
  ImportResult,
  OpenApiImport,
} from '../../../protocol/admin/openapi.ts';
import { sendRequest } from '../../api/client.ts';
import { ApiError } from '../../api/errors.ts';

/** Sends `request` and reads its event stream until the result. Throws an `ApiError` on an `error` event. */
export async function runImport(
  request: OpenApiImport,
  onProgress: (progress: ImportProgress) => void,
): Promise<ImportResult> {
  const response = await sendRequest('POST', '/openapi', request, {
    headers: { accept: 'text/event-stream' },
  });
  const eventReader = response
    .body!.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (;;) {
    const chunk = await eventReader.read().catch(() => undefined);
    if (!chunk?.value)
      throw new Error(
        'The connection was lost. An import is all or nothing: the list of imports shows which.',
      );
    const event = JSON.parse(chunk.value.data) as ImportEvent;
    if (event.type === 'result') return event.result;
    if (event.type === 'error') throw new ApiError(event.error);
    onProgress(event);
  }
}
