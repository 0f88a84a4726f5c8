// One bash process for a whole test file, because forking the test process costs more than running curl.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

export interface Shell {
  /** Runs `command` in a subshell, and rejects unless it exits with 0. Await each call before the next. */
  runCommand(command: string): Promise<void>;
  close(): void;
}

/** Reads NUL-terminated commands, and prints the exit code of each. */
const READ_LOOP = `while IFS= read -r -d '' command; do (eval "$command") </dev/null &>/dev/null; echo $?; done`;

export function startShell(cwd: string, env: NodeJS.ProcessEnv): Shell {
  const bash = spawn('bash', ['--norc', '-c', READ_LOOP], { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exitCodes = createInterface(bash.stdout)[Symbol.asyncIterator]();
  return {
    async runCommand(command) {
      bash.stdin.write(`${command}\0`);
      const { value: exitCode } = await exitCodes.next();
      if (exitCode !== '0') throw new Error(`Exit code ${exitCode} from: ${command}`);
    },
    close: () => bash.stdin.end(),
  };
}
