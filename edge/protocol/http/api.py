"""Our own routes for text, batches and files."""

from edge.errors import Code, RequestError, UserError
from edge.protocol.http import libre
from edge.protocol.http.messages import HttpRequest, Pending, Upload, success
from edge.protocol.http.texts import accept, strings, translate_texts
from edge.service.service import Service


def translate(request: HttpRequest, service: Service) -> Pending:
    if request.libre:
        return libre.translate(request, service)
    request.text("text")  # a list belongs to /translate/batch
    texts = strings(request, "text", service)
    return translate_texts(request, service, texts, lambda done, _: success(done[0]))


def translate_batch(request: HttpRequest, service: Service) -> Pending:
    texts = strings(request, "texts", service)
    return translate_texts(request, service, texts, lambda done, _: success(done))


def translate_subtitles(request: HttpRequest, service: Service) -> Pending:
    return _translate_document(request, service, "subtitles.srt")


def translate_file(request: HttpRequest, service: Service) -> Pending:
    upload = request.parameters.get("file")
    name = request.text("name", upload.name if isinstance(upload, Upload) else "")
    return _translate_document(request, service, name or "text.txt")


def _translate_document(request: HttpRequest, service: Service, name: str) -> Pending:
    from edge.documents.whole import open_document

    upload = request.parameters.get("file")
    if not isinstance(upload, Upload) and request.parameters.get("text") is None:
        raise RequestError(Code.SYNTAX, "Send one file as file, or its content as text.")
    content = upload.data if isinstance(upload, Upload) else request.text("text")
    columns = strings(request, "column", service) if request.parameters.get("column") else []
    encoding, max_line = request.text("encoding"), service.settings.max_line
    try:
        document = open_document(
            content, name, encoding=encoding, columns=columns, max_line=max_line
        )
    except UserError as error:
        raise RequestError(Code.SYNTAX, str(error)) from error
    job = accept(request, service, [document.segments])
    return Pending(job, lambda lines: success(document.render(lines, job.orders[0].target)))
