// `xfer-tidy --lsp`: lints what an editor shows, as it changes. One thread
// waits for the editor and for one background job, which any edit ends.

#include "driver/lsp/Server.h"
#include "driver/fix/Fixes.h"
#include "driver/io/UnsavedFiles.h"
#include "driver/lsp/Connection.h"
#include "driver/lsp/Translator.h"
#include "driver/process/ChildProcess.h"
#include "driver/version/BuildInfo.h"
#include <deque>
#include <poll.h>
#include <unistd.h>

using namespace llvm;
using json::Array;
using json::Object;

namespace xfer::driver {
namespace {

using Reply = lsp::Callback<json::Value>;

/// Unlike `lsp::CodeActionParams`, it does not read the diagnostics, which may
/// be another tool's, and it takes a document that is no file.
struct ActionRequest {
  std::string Uri;
  lsp::Range Selected;
  /// The kinds that are wanted. Any, if there are none.
  std::optional<std::vector<std::string>> Only;
};

// The mapper finds it by its argument, which `static` outside would prevent.
// NOLINTNEXTLINE(llvm-prefer-static-over-anonymous-namespace)
bool fromJSON(const json::Value &Params, ActionRequest &Result, json::Path At) {
  json::ObjectMapper Top(Params, At);
  if (!Top || !Top.map("range", Result.Selected))
    return false;
  auto Part = [&](StringRef Name) {
    const json::Value *Found = Params.getAsObject()->get(Name);
    return Found ? *Found : Object();
  };
  json::Value Document = Part("textDocument"), Context = Part("context");
  json::ObjectMapper InDocument(Document, At), InContext(Context, At);
  return InDocument && InDocument.map("uri", Result.Uri) && InContext &&
         InContext.map("only", Result.Only);
}

struct Document {
  std::string Text;
  int64_t Version = 0;
  /// For the present text of all documents, once they are known.
  std::optional<Array> Actions;
  /// Requests for code actions that came before that.
  std::vector<std::pair<lsp::Range, Reply>> Waiting;
};

class Server {
public:
  Server(const SessionOptions &Setup, const Scope &Limits);

  bool run() {
    return Editor.run([&](int Descriptor) { workUntilReadable(Descriptor); });
  }

private:
  void onInitialize(const lsp::NoParams &, Reply Answer);
  void onShutdown(const lsp::NoParams &, Reply Answer);
  void onOpen(const lsp::DidOpenTextDocumentParams &Params);
  void onChange(const lsp::DidChangeTextDocumentParams &Params);
  void onClose(const lsp::DidCloseTextDocumentParams &Params);
  void onDiskChange(const lsp::NoParams &) { invalidate({}); }
  void onCodeAction(const ActionRequest &Params, Reply Answer);
  void ignore(const lsp::NoParams &) {}

  void invalidate(const lsp::URIForFile &Edited);
  void workUntilReadable(int Descriptor);
  void startJob();
  void lint(const lsp::URIForFile &Uri, raw_ostream &Out) const;
  void readFromJob();
  void receive(StringRef Line);
  void publish(Array Diagnostics);
  void finishJob();

  const SessionOptions &Setup;
  const Scope &Limits;
  Connection Editor;

  std::map<lsp::URIForFile, Document> Documents;
  /// The documents that wait to be linted. The job, if there is one, has the
  /// first.
  std::deque<lsp::URIForFile> Queue;
  std::unique_ptr<ChildProcess> Job;
  /// What the job has written since its last whole line.
  std::string JobOutput;
  bool JobHasPublished = false;
};

} // namespace

Server::Server(const SessionOptions &Setup, const Scope &Limits)
    : Setup(Setup), Limits(Limits) {
  lsp::MessageHandler &Handler = Editor.handlers();
  Handler.method("initialize", this, &Server::onInitialize);
  Handler.method("shutdown", this, &Server::onShutdown);
  Handler.method("textDocument/codeAction", this, &Server::onCodeAction);
  Handler.notification("initialized", this, &Server::ignore);
  Handler.notification("textDocument/didOpen", this, &Server::onOpen);
  Handler.notification("textDocument/didChange", this, &Server::onChange);
  Handler.notification("textDocument/didClose", this, &Server::onClose);
  Handler.notification("textDocument/didSave", this, &Server::onDiskChange);
  Handler.notification("workspace/didChangeWatchedFiles", this,
                       &Server::onDiskChange);
}

void Server::onInitialize(const lsp::NoParams &, Reply Answer) {
  Object Sync{{"openClose", true},
              {"change", static_cast<int>(lsp::TextDocumentSyncKind::Full)},
              {"save", true}};
  Object Actions{{"codeActionKinds", Array{"quickfix"}}};
  Answer(Object{
      {"serverInfo",
       Object{{"name", "xfer-tidy"}, {"version", build::Version}}},
      {"capabilities", Object{{"positionEncoding", "utf-16"},
                              {"textDocumentSync", std::move(Sync)},
                              {"codeActionProvider", std::move(Actions)}}}});
}

void Server::onShutdown(const lsp::NoParams &, Reply Answer) {
  invalidate({});
  Queue.clear();
  Answer(nullptr);
}

void Server::onOpen(const lsp::DidOpenTextDocumentParams &Params) {
  Document &Opened = Documents[Params.textDocument.uri];
  Opened.Text = Params.textDocument.text;
  Opened.Version = Params.textDocument.version;
  invalidate(Params.textDocument.uri);
}

void Server::onChange(const lsp::DidChangeTextDocumentParams &Params) {
  auto Changed = Documents.find(Params.textDocument.uri);
  if (Changed == Documents.end() || Params.contentChanges.empty())
    return;
  Changed->second.Text = Params.contentChanges.back().text;
  Changed->second.Version = Params.textDocument.version;
  invalidate(Changed->first);
}

void Server::onClose(const lsp::DidCloseTextDocumentParams &Params) {
  const lsp::URIForFile &Uri = Params.textDocument.uri;
  invalidate({});
  Documents.erase(Uri);
  std::erase(Queue, Uri);
  Editor.notify("textDocument/publishDiagnostics",
                Object{{"uri", Uri}, {"diagnostics", Array()}});
}

/// The actions whose diagnostic shares a line with \p Selected.
static Array actionsAt(const Array &Actions, const lsp::Range &Selected) {
  return Array(make_filter_range(Actions, [&](const json::Value &Action) {
    const json::Value &Cause =
        Action.getAsObject()->getArray("diagnostics")->front();
    auto Span = cantFail(lsp::MessageHandler::parse<lsp::Range>(
        *Cause.getAsObject()->get("range"), "range", "field"));
    return Span.start.line <= Selected.end.line &&
           Selected.start.line <= Span.end.line;
  }));
}

void Server::onCodeAction(const ActionRequest &Params, Reply Answer) {
  auto Asked =
      Documents.find(expectedToOptional(lsp::URIForFile::fromURI(Params.Uri))
                         .value_or(lsp::URIForFile()));
  // Kinds form a hierarchy, whose top is the empty one.
  auto CoversFixes = [](StringRef Kind) {
    return Kind.empty() || Kind == "quickfix";
  };
  if (Asked == Documents.end() || (Params.Only && !Params.Only->empty() &&
                                   none_of(*Params.Only, CoversFixes)))
    Answer(Array());
  else if (Asked->second.Actions)
    Answer(actionsAt(*Asked->second.Actions, Params.Selected));
  else
    Asked->second.Waiting.emplace_back(Params.Selected, std::move(Answer));
}

/// Any document may include the one that changed. Those that do not are quick
/// to lint again, from the cache.
void Server::invalidate(const lsp::URIForFile &Edited) {
  Job.reset();
  Queue.clear();
  for (auto &[Uri, Each] : Documents) {
    Queue.insert(Uri == Edited ? Queue.begin() : Queue.end(), Uri);
    Each.Actions.reset();
    for (auto &[Range, Answer] : std::exchange(Each.Waiting, {}))
      Answer(make_error<lsp::LSPError>("the text has changed",
                                       lsp::ErrorCode::ContentModified));
  }
}

void Server::workUntilReadable(int Descriptor) {
  while (Job || !Queue.empty()) {
    pollfd Watched[] = {{Descriptor, POLLIN, 0},
                        {Job ? Job->descriptor() : -1, POLLIN, 0}};
    poll(Watched, std::size(Watched), /*timeout=*/Job ? -1 : 0);
    // The message comes first, since it may make the job's output stale.
    if (Watched[0].revents != 0)
      return;
    if (!Job)
      startJob();
    else if (Watched[1].revents != 0)
      readFromJob();
  }
}

void Server::startJob() {
  JobHasPublished = false;
  JobOutput.clear();
  auto Work = [&](raw_ostream &Out) {
    // Standard output carries the protocol.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    lint(Queue.front(), Out);
  };
  if (Error Failure = ChildProcess::start(Work).moveInto(Job)) {
    publish(Array{Translator::failure("cannot start the analysis: " +
                                      toString(std::move(Failure)))});
    finishJob();
  }
}

/// Runs in the job. Writes a line of diagnostics, and then one of code actions,
/// which need another parse.
void Server::lint(const lsp::URIForFile &Uri, raw_ostream &Out) const {
  auto Send = [&](Array Items) {
    Out << json::Value(std::move(Items)) << '\n';
    Out.flush();
  };
  auto FS = makeIntrusiveRefCnt<UnsavedFiles>(vfs::getRealFileSystem());
  StringMap<std::string> Uris;
  for (const auto &[Name, Each] : Documents) {
    FS->add(Name.file(), Each.Text);
    Uris[realPath(*FS, Name.file())] = Name.uri();
  }

  Session Run(Setup, FS);
  Expected<Report> Result = lintInScope(Run, Uri.file().str(), Limits);
  if (!Result)
    return Send(Array{Translator::failure(toString(Result.takeError()))});
  Translator Words(realPath(*FS, Uri.file()), Uris, Run.texts());
  erase_if(Result->Warnings,
           [&](const Warning &Each) { return Words.anchors(Each).empty(); });
  Send(Words.diagnostics(*Result));
  findFixes(*Result, Run);
  Send(Words.codeActions(*Result));
}

void Server::readFromJob() {
  size_t Searched = JobOutput.size();
  if (!Job->read(JobOutput))
    return finishJob();
  for (size_t End; (End = JobOutput.find('\n', Searched)) != std::string::npos;
       JobOutput.erase(0, End + 1), Searched = 0)
    receive(StringRef(JobOutput).take_front(End));
}

void Server::receive(StringRef Line) {
  Array Items = std::move(*cantFail(json::parse(Line)).getAsArray());
  if (JobHasPublished)
    Documents[Queue.front()].Actions = std::move(Items);
  else
    publish(std::move(Items));
}

void Server::publish(Array Diagnostics) {
  JobHasPublished = true;
  Editor.notify("textDocument/publishDiagnostics",
                Object{{"uri", Queue.front()},
                       {"version", Documents[Queue.front()].Version},
                       {"diagnostics", std::move(Diagnostics)}});
}

void Server::finishJob() {
  if (!JobHasPublished)
    publish(Array{Translator::failure("the analysis of this file crashed")});
  Document &Done = Documents[Queue.front()];
  if (!Done.Actions)
    Done.Actions.emplace();
  for (auto &[Range, Answer] : std::exchange(Done.Waiting, {}))
    Answer(actionsAt(*Done.Actions, Range));
  Job.reset();
  Queue.pop_front();
}

bool serveEditor(const SessionOptions &Setup, const Scope &Limits) {
  return Server(Setup, Limits).run();
}

} // namespace xfer::driver
