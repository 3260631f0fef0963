import { expect } from "@playwright/test";
import { startGoProgram } from "./process";

interface Mail {
  To: string[];
  Subject: string;
  Text: string;
  HTML: string;
}

/** Builds and starts the SMTP server that the Go tests use. */
export async function startSmtp() {
  const server = await startGoProgram("./internal/testkit/smtpserver");
  const url = await server.printed(/ready at (\S+)\n/);
  const read = async () => (await (await fetch(url)).json()) as { connection: object; mails: Mail[] | null };
  const mailsTo = async (address: string) => (await read()).mails?.filter(({ To }) => To.includes(address)) ?? [];
  return {
    /** The body of the connection that reaches it. */
    connection: (await read()).connection,
    all: async () => (await read()).mails ?? [],
    /** Waits for an address's mail of that number, from 1. */
    async mail(address: string, number = 1): Promise<Mail> {
      await expect.poll(() => mailsTo(address)).toHaveLength(number);
      return (await mailsTo(address))[number - 1] as Mail;
    },
    stop: server.stop,
  };
}
