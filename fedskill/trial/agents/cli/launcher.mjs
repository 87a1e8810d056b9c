// Runs inside the sandbox: gives one agent CLI a loopback port that leads to the gateway's socket.
// It prints one JSON object per line: the CLI's records, a heartbeat, and at last how the CLI exited.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import readline from "node:readline";

const link = process.argv[2];
const plan = JSON.parse(fs.readFileSync(path.join(link, "plan.json"), "utf8"));
const say = (line, then) => process.stdout.write(JSON.stringify(line) + "\n", then);

const forwarder = net.createServer((near) => {
  const far = net.connect(path.join(link, "socket"));
  near.on("error", () => far.destroy()).pipe(far);
  far.on("error", () => near.destroy()).pipe(near);
});
await once(forwarder.listen(0, "127.0.0.1"), "listening");
const filled = (text) =>
  text.replaceAll("{gateway}", `http://127.0.0.1:${forwarder.address().port}`).replaceAll("{home}", plan.home);
const mapped = (object) => Object.entries(object).map(([name, text]) => [name, filled(text)]);

fs.mkdirSync(plan.home, { recursive: true });
fs.symlinkSync(process.env.SKILLS, path.join(plan.home, "skills"));
for (const [name, text] of mapped(plan.files)) fs.writeFileSync(path.join(plan.home, name), text);
// A user such as `nobody` has no home, and Qwen Code does not start without one.
if (!fs.existsSync(process.env.HOME)) process.env.HOME = plan.home;

const cli = spawn(plan.argv[0], plan.argv.slice(1), {
  env: { ...process.env, ...Object.fromEntries(mapped(plan.env)) },
});
cli.stdin.on("error", () => {}).end(plan.stdin);

let tail = "";
const keep = (text) => (tail = (tail + text).slice(-4000));
cli.stderr.setEncoding("utf8").on("data", keep);
readline.createInterface({ input: cli.stdout }).on("line", (line) => {
  keep(line + "\n");
  try {
    // The host needs only a record's kind and flags.
    const brief = Object.entries(JSON.parse(line)).filter(([, value]) => JSON.stringify(value).length < 100);
    say({ record: Object.fromEntries(brief) });
  } catch {}
});

// The host looks at its clock and its gateway whenever a line arrives.
setInterval(() => say({}), 200);
const leave = (exit) => say({ exit, tail }, () => process.exit(0));
cli.on("error", (error) => (keep(error.message), leave(127)));
cli.on("close", (code) => leave(code ?? 128));
// Something that it left in the background may hold its output open.
cli.on("exit", (code) => setTimeout(leave, 1000, code ?? 128));
