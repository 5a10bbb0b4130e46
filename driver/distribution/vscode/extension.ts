// Starts `xfer-tidy --lsp` for C, C++ and CUDA files.

import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const inputs = workspace.createFileSystemWatcher(
    "**/{.xfer-tidy,compile_commands.json}",
  );

  async function restart(): Promise<void> {
    await deactivate();
    const settings = workspace.getConfiguration("xfer-tidy");
    client = new LanguageClient(
      "xfer-tidy",
      {
        command: settings.get("path", "xfer-tidy"),
        args: ["--lsp", ...settings.get<string[]>("arguments", [])],
      },
      {
        documentSelector: ["cuda-cpp", "cpp", "c"].map((language) => ({
          scheme: "file",
          language,
        })),
        synchronize: { fileEvents: inputs },
      },
    );
    await client.start();
  }

  context.subscriptions.push(
    inputs,
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("xfer-tidy")) await restart();
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
}
