<Properties xmlns="http://schemas.openxmlformats.org/officeDocument/2006/extended-properties">
  <Application>Microsoft Excel Compatible / fourslices</Application>
  <AppVersion>3.1</AppVersion>
</Properties>
