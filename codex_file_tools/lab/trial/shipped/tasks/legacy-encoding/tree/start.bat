@echo off
rem Starts the till.
set RETRIES=3
till.exe --settings caisse.ini --retries %RETRIES%